//! The comparison's thread workloads on crossbeam-channel. Arguments and output are those of ../../workloads.c.
use crossbeam_channel::{bounded, Receiver, Select, Sender};
use std::thread::scope;
use std::time::{Duration, Instant};

fn produce(tx: Sender<u64>, n: u64) {
    (1..=n).for_each(|i| tx.send(i).unwrap());
}

fn triangle(n: u64) -> u64 {
    n * (n + 1) / 2
}

fn solo(capacity: usize, n: u64) -> bool {
    let (tx, rx) = bounded(capacity);
    let mut sum = 0;
    for i in 1..=n {
        tx.send(i).unwrap();
        sum += rx.recv().unwrap();
    }
    sum == triangle(n)
}

fn consume(rx: &Receiver<u64>) -> u64 {
    rx.iter().sum()
}

fn consume_timed(rx: &Receiver<u64>) -> u64 {
    std::iter::from_fn(|| rx.recv_timeout(Duration::from_secs(60)).ok()).sum()
}

fn scramble(bits: u64) -> u64 {
    (0..40).fold(bits, |bits, _| (bits ^ bits >> 32).wrapping_mul(0x9e3779b1))
}

fn work_and_produce(tx: Sender<u64>, n: u64) {
    (1..=n).take_while(|&i| scramble(i) != 0).for_each(|i| tx.send(i).unwrap());
}

fn consume_and_work(rx: &Receiver<u64>) -> u64 {
    rx.iter().take_while(|&v| scramble(v) != 0).sum()
}

type Parties = (fn(Sender<u64>, u64), fn(&Receiver<u64>) -> u64);

fn flow(producers: u64, consumers: u64, capacity: usize, n: u64, (producer, consumer): Parties) -> bool {
    let (tx, rx) = bounded(capacity);
    let rx = &rx;
    scope(|s| {
        for _ in 0..producers {
            let tx = tx.clone();
            s.spawn(move || producer(tx, n / producers));
        }
        drop(tx);
        let running: Vec<_> = (0..consumers).map(|_| s.spawn(move || consumer(rx))).collect();
        let sum: u64 = running.into_iter().map(|t| t.join().unwrap()).sum();
        sum == producers * triangle(n / producers)
    })
}

fn pingpong(capacity: usize, n: u64) -> bool {
    let (there, echo_in) = bounded(capacity);
    let (echo_out, back) = bounded::<u64>(capacity);
    scope(|s| {
        s.spawn(move || echo_in.iter().for_each(|v| echo_out.send(v).unwrap()));
        let mut sum = 0;
        for i in 1..=n {
            there.send(i).unwrap();
            sum += back.recv().unwrap();
        }
        drop(there);
        sum == triangle(n)
    })
}

fn select4(capacity: usize, n: u64) -> bool {
    let channels: Vec<_> = (0..4).map(|_| bounded(capacity)).collect();
    scope(|s| {
        let mut select = Select::new();
        for (tx, rx) in &channels {
            s.spawn(|| produce(tx.clone(), n / 4));
            select.recv(rx);
        }
        let mut sum = 0;
        for _ in 0..n / 4 * 4 {
            let chosen = select.select();
            let index = chosen.index();
            sum += chosen.recv(&channels[index].1).unwrap();
        }
        sum == 4 * triangle(n / 4)
    })
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let number = |i: usize| args[i].parse::<u64>().unwrap();
    let (producers, consumers, capacity, n) = (number(2), number(3), number(4) as usize, number(5));
    let start = Instant::now();
    let ok = match args[1].as_str() {
        "solo" => solo(capacity, n),
        "flow" => flow(producers, consumers, capacity, n, (produce, consume)),
        "timed" => flow(producers, consumers, capacity, n, (produce, consume_timed)),
        "work" => flow(producers, consumers, capacity, n, (work_and_produce, consume_and_work)),
        "pingpong" => pingpong(capacity, n),
        "select" => select4(capacity, n),
        _ => false,
    };
    assert!(ok, "unknown workload or wrong checksum");
    println!("{:.1}", start.elapsed().as_nanos() as f64 / n as f64);
}
