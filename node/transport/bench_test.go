package transport

import (
	"runtime"
	"testing"
)

// Both ends run in the benchmark, on loopback, so every figure is for the two together.

func BenchmarkHandshake(b *testing.B) {
	dialler := listen(b, Config{Listen: "127.0.0.1:0"})
	seed := listen(b, Config{Listen: "127.0.0.1:0"})
	b.ReportAllocs()
	for b.Loop() {
		l, _ := dialler.join(seed)
		l.abort(codeDone) // Close would wait for the greeting to settle
		_ = next(b, dialler.downs)
		_ = next(b, seed.downs)
	}
}

func BenchmarkDatagram(b *testing.B) {
	dialler := listen(b, Config{Listen: "127.0.0.1:0"})
	seed := listen(b, Config{Listen: "127.0.0.1:0"})
	l, far := dialler.join(seed)
	far.datagramLimit.SetLimit(1e9)
	msg := make([]byte, 12)
	b.ReportAllocs()
	for b.Loop() {
		l.Send(msg, false)
		<-seed.messages
	}
}

func BenchmarkIdleLink(b *testing.B) {
	const links = 200
	held := func() (bytes float64, goroutines int) {
		heap := liveHeap()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return float64(heap + memory.StackInuse), runtime.NumGoroutine()
	}
	for b.Loop() {
		dialler := listen(b, Config{Listen: "127.0.0.1:0"})
		seed := listen(b, Config{Listen: "127.0.0.1:0"})
		bytesBefore, goroutinesBefore := held()
		for range links {
			dialler.join(seed)
		}
		bytes, goroutines := held()
		b.ReportMetric((bytes-bytesBefore)/links, "held-B/link")
		b.ReportMetric(float64(goroutines-goroutinesBefore)/links, "goroutines/link")
		_ = dialler.Close()
		_ = seed.Close()
	}
}
