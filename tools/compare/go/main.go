// The comparison's workloads on Go's channels. Arguments and output are those of ../workloads.c.
package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

func produce(c chan uint64, n uint64) {
	for i := uint64(1); i <= n; i++ {
		c <- i
	}
}

func triangle(n uint64) uint64 { return n * (n + 1) / 2 }

func solo(capacity, n uint64) bool {
	c := make(chan uint64, capacity)
	var sum uint64
	for i := uint64(1); i <= n; i++ {
		c <- i
		sum += <-c
	}
	return sum == triangle(n)
}

func consume(c chan uint64) (sum uint64) {
	for v := range c {
		sum += v
	}
	return sum
}

func scramble(bits uint64) uint64 {
	for range 40 {
		bits = (bits ^ bits>>32) * 0x9e3779b1
	}
	return bits
}

func workAndProduce(c chan uint64, n uint64) {
	for i := uint64(1); i <= n && scramble(i) != 0; i++ {
		c <- i
	}
}

func consumeAndWork(c chan uint64) (sum uint64) {
	for v := <-c; scramble(v) != 0; v = <-c {
		sum += v
	}
	return sum
}

func flow(producers, consumers, capacity, n uint64, producer func(chan uint64, uint64), consumer func(chan uint64) uint64) bool {
	c := make(chan uint64, capacity)
	var sum atomic.Uint64
	var sending, receiving sync.WaitGroup
	for range producers {
		sending.Go(func() { producer(c, n/producers) })
	}
	for range consumers {
		receiving.Go(func() { sum.Add(consumer(c)) })
	}
	sending.Wait()
	close(c)
	receiving.Wait()
	return sum.Load() == producers*triangle(n/producers)
}

func consumeTimed(c chan uint64) (sum uint64) {
	timer := time.NewTimer(time.Minute)
	for {
		timer.Reset(time.Minute)
		select {
		case v, open := <-c:
			if !open {
				return sum
			}
			sum += v
		case <-timer.C:
			return 0
		}
	}
}

func pingpong(capacity, n uint64) bool {
	there, back := make(chan uint64, capacity), make(chan uint64, capacity)
	go func() {
		for v := range there {
			back <- v
		}
	}()
	var sum uint64
	for i := uint64(1); i <= n; i++ {
		there <- i
		sum += <-back
	}
	return sum == triangle(n)
}

func select4(capacity, n uint64) bool {
	var c [4]chan uint64
	for i := range c {
		c[i] = make(chan uint64, capacity)
		go produce(c[i], n/4)
	}
	var sum uint64
	for range n / 4 * 4 {
		select {
		case v := <-c[0]:
			sum += v
		case v := <-c[1]:
			sum += v
		case v := <-c[2]:
			sum += v
		case v := <-c[3]:
			sum += v
		}
	}
	return sum == 4*triangle(n/4)
}

func spawn(wave, n uint64) bool {
	c := make(chan uint64, wave)
	var sum uint64
	for range n / wave {
		for range wave {
			go func() { c <- 1 }()
		}
		for range wave {
			sum += <-c
		}
	}
	return sum == n/wave*wave
}

func values(capacity, n uint64) bool {
	c := make(chan [8]uint64, capacity)
	go func() {
		for i := uint64(1); i <= n; i++ {
			c <- [8]uint64{i}
		}
		close(c)
	}()
	var sum uint64
	for v := range c {
		sum += v[0]
	}
	return sum == triangle(n)
}

func residentBytes() float64 {
	text, _ := os.ReadFile("/proc/self/statm")
	pages, _ := strconv.ParseFloat(strings.Fields(string(text))[1], 64)
	return pages * float64(os.Getpagesize())
}

var residentWhenParked float64

func park(n uint64) bool {
	c := make(chan uint64)
	var sum atomic.Uint64
	var started, ended sync.WaitGroup
	for range n {
		started.Add(1)
		ended.Add(1)
		go func() { started.Done(); sum.Add(<-c); ended.Done() }()
	}
	started.Wait()
	residentWhenParked = residentBytes()
	for range n {
		c <- 1
	}
	ended.Wait()
	return sum.Load() == n
}

func main() {
	var arg [4]uint64
	for i := range arg {
		arg[i], _ = strconv.ParseUint(os.Args[2+i], 10, 64)
	}
	producers, consumers, capacity, n := arg[0], arg[1], arg[2], arg[3]
	start := time.Now()
	ok := false
	switch strings.TrimPrefix(os.Args[1], "co-") {
	case "solo":
		ok = solo(capacity, n)
	case "flow", "mixed":
		ok = flow(producers, consumers, capacity, n, produce, consume)
	case "timed":
		ok = flow(producers, consumers, capacity, n, produce, consumeTimed)
	case "work":
		ok = flow(producers, consumers, capacity, n, workAndProduce, consumeAndWork)
	case "pingpong":
		ok = pingpong(capacity, n)
	case "select":
		ok = select4(capacity, n)
	case "values":
		ok = values(capacity, n)
	case "park":
		ok = park(n)
	case "spawn":
		ok = spawn(capacity, n)
	default:
		ok = onPool(os.Args[1], producers, consumers, capacity, n)
	}
	if !ok {
		fmt.Fprintln(os.Stderr, "unknown workload or wrong checksum")
		os.Exit(1)
	}
	fmt.Printf("%.1f\n", float64(time.Since(start).Nanoseconds())/float64(n))
	if residentWhenParked > 0 {
		fmt.Printf("%.0f %.0f\n", residentWhenParked/float64(n), residentBytes())
	}
}
