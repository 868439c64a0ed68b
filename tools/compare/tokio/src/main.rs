//! Those workloads of ../tasks.c that tokio has the parts for. Arguments and output are the same.

mod echo;

use std::{future::Future, pin::Pin, process::exit, sync::Arc, time::Instant};
use tokio::runtime::Builder;
use tokio::sync::{broadcast, mpsc, Mutex};

fn triangle(n: usize) -> usize {
    n * (n + 1) / 2
}

async fn sum_of_tasks<F>(parts: impl Iterator<Item = F>) -> usize
where
    F: Future<Output = usize> + Send + 'static,
{
    let mut sum = 0;
    for handle in parts.map(tokio::spawn).collect::<Vec<_>>() {
        sum += handle.await.unwrap();
    }
    sum
}

fn count_leaves(leaves: usize) -> Pin<Box<dyn Future<Output = usize> + Send>> {
    Box::pin(async move {
        if leaves < 10 {
            return 1;
        }
        let children: Vec<_> = (0..10).map(|_| count_leaves(leaves / 10)).collect();
        sum_of_tasks(children.into_iter()).await
    })
}

async fn ask(capacity: usize, count: usize) -> usize {
    let (to_helper, mut requests) = mpsc::channel(capacity);
    let (to_asker, mut replies) = mpsc::channel(capacity);
    tokio::spawn(async move {
        while let Some(item) = requests.recv().await {
            to_asker.send(item).await.unwrap();
        }
    });
    let mut sum = 0;
    for item in 1..=count {
        to_helper.send(item).await.unwrap();
        sum += replies.recv().await.unwrap();
    }
    sum
}

async fn listen(mut subscription: broadcast::Receiver<usize>) -> usize {
    let mut sum = 0;
    while let Ok(value) = subscription.recv().await {
        sum += value;
    }
    sum
}

async fn publish(receivers: usize, capacity: usize, values: usize) -> usize {
    let (topic, _) = broadcast::channel(capacity);
    let listeners: Vec<_> = (0..receivers).map(|_| listen(topic.subscribe())).collect();
    let total = tokio::spawn(sum_of_tasks(listeners.into_iter()));
    for value in 1..=values {
        topic.send(value).unwrap();
        if value % (capacity / 4 + 1) == 0 {
            tokio::task::yield_now().await;
        }
    }
    drop(topic);
    total.await.unwrap()
}

async fn add_under_lock(counter: Arc<Mutex<usize>>, count: usize) -> usize {
    for _ in 0..count {
        *counter.lock().await += 1;
    }
    0
}

async fn is_right(workload: String, [tasks, receivers, capacity, count]: [usize; 4]) -> bool {
    let each = count / tasks;
    match workload.as_str() {
        "pool-tree" => count_leaves(count).await == count,
        "pool-pairs" => {
            let askers: Vec<_> = (0..tasks).map(|_| ask(capacity, each)).collect();
            sum_of_tasks(askers.into_iter()).await == tasks * triangle(each)
        }
        "pool-topic" => {
            let values = count / receivers;
            publish(receivers, capacity, values).await == receivers * triangle(values)
        }
        "pool-mutex" => {
            let counter = Arc::new(Mutex::new(0));
            let adders: Vec<_> = (0..tasks).map(|_| add_under_lock(counter.clone(), each)).collect();
            sum_of_tasks(adders.into_iter()).await;
            let total = *counter.lock().await;
            total == tasks * each
        }
        "pool-echo" => echo::count_true_echoes(tasks, capacity, each).await == tasks * each,
        _ => false,
    }
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let sizes = [2, 3, 4, 5].map(|i| words[i].parse().unwrap());
    let start = Instant::now();
    // For sockets on one core, tokio is faster with no worker beside the main thread.
    let has_sockets = words[1] == "pool-echo";
    let has_one_core = std::thread::available_parallelism().unwrap().get() == 1;
    let mut builder = if has_sockets && has_one_core { Builder::new_current_thread() } else { Builder::new_multi_thread() };
    if has_sockets {
        builder.enable_all();
    }
    let runtime = builder.build().unwrap();
    if !runtime.block_on(runtime.spawn(is_right(words[1].clone(), sizes))).unwrap() {
        eprintln!("unknown workload or wrong checksum");
        exit(1);
    }
    println!("{:.1}", start.elapsed().as_nanos() as f64 / sizes[3] as f64);
}
