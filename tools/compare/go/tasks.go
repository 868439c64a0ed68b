// The workloads of ../tasks.c, on goroutines.
package main

import (
	"context"
	"io"
	"net"
	"runtime"
	"sync"
	"time"
)

func sumOfTasks(howMany uint64, compute func(index uint64) uint64) (sum uint64) {
	values := make([]uint64, howMany)
	var group sync.WaitGroup
	for i := range howMany {
		group.Go(func() { values[i] = compute(i) })
	}
	group.Wait()
	for _, value := range values {
		sum += value
	}
	return sum
}

func countLeaves(leaves uint64) uint64 {
	if leaves < 10 {
		return 1
	}
	return sumOfTasks(10, func(uint64) uint64 { return countLeaves(leaves / 10) })
}

func scrambleFor(bits uint64, rounds int) uint64 {
	for range rounds {
		bits = (bits ^ bits>>32) * 0x9e3779b1
	}
	return bits
}

func mostlyShort(index uint64) uint64 {
	if index%64 == 0 {
		return min(scrambleFor(index+1, 250000), 1)
	}
	return min(scrambleFor(index+1, 500), 1)
}

func computeInSlices(bits, slices uint64) uint64 {
	for range slices {
		bits = scrambleFor(bits, 5000)
		runtime.Gosched()
	}
	return min(bits, 1)
}

// Go has no topic, so its publisher sends to each channel.
func broadcast(receivers, capacity, values uint64) bool {
	var channels []chan uint64
	for range receivers {
		channels = append(channels, make(chan uint64, capacity))
	}
	return receivers*triangle(values) == sumOfTasks(1+receivers, func(index uint64) uint64 {
		if index > 0 {
			return consume(channels[index-1])
		}
		for value := range values {
			for _, channel := range channels {
				channel <- value + 1
			}
		}
		for _, channel := range channels {
			close(channel)
		}
		return 0
	})
}

func countLiveDeadlines(parent context.Context, count uint64) (live uint64) {
	for range count {
		ctx, release := context.WithTimeout(parent, time.Minute)
		if ctx.Err() == nil {
			live++
		}
		release()
	}
	return live
}

func onPool(workload string, tasks, receivers, capacity, count uint64) bool {
	each := count / tasks
	switch workload {
	case "pool-tree":
		return countLeaves(count) == count
	case "pool-uneven":
		return sumOfTasks(count, mostlyShort) == count
	case "pool-slices":
		return sumOfTasks(tasks, func(i uint64) uint64 { return computeInSlices(i+1, each) }) == tasks
	case "pool-flow":
		return flow(tasks, receivers, capacity, count, produce, consume)
	case "pool-pairs":
		return 0 == sumOfTasks(tasks, func(uint64) (failures uint64) {
			if !pingpong(capacity, each) {
				failures++
			}
			return failures
		})
	case "pool-topic":
		return broadcast(receivers, capacity, count/receivers)
	case "pool-mutex":
		var lock sync.Mutex
		var counter uint64
		sumOfTasks(tasks, func(index uint64) uint64 {
			for range each {
				lock.Lock()
				counter++
				lock.Unlock()
			}
			return index
		})
		return counter == tasks*each
	case "pool-echo":
		return echo(tasks, capacity, each) == tasks*each
	case "pool-deadline":
		parent, release := context.WithCancel(context.Background())
		defer release()
		return sumOfTasks(tasks, func(uint64) uint64 { return countLiveDeadlines(parent, each) }) == tasks*each
	}
	return false
}

func echoAll(client net.Conn) {
	defer client.Close()
	buffer := make([]byte, 1<<16)
	for {
		client.SetReadDeadline(time.Now().Add(time.Minute))
		size, err := client.Read(buffer)
		if err != nil {
			return
		}
		client.Write(buffer[:size])
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Returns how many messages came back as they went.
func echo(clients, size, each uint64) uint64 {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for range clients {
			go echoAll(must(listener.Accept()))
		}
	}()
	return sumOfTasks(clients, func(index uint64) (good uint64) {
		server := must(net.Dial("tcp", listener.Addr().String()))
		defer server.Close()
		message := make([]byte, size)
		for i := index; i < index+each; i++ {
			message[size-1] = byte(i)
			must(server.Write(message))
			message[size-1]++
			must(io.ReadFull(server, message))
			if message[size-1] == byte(i) {
				good++
			}
		}
		return good
	})
}
