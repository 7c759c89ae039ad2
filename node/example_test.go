package node_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quon/quon/node"
)

// Two players meet, and one greets the other.
func Example() {
	host, err := node.Start(node.Config{Listen: "127.0.0.1:0", Position: &node.Point{X: 100, Y: 100}})
	if err != nil {
		log.Fatal(err)
	}
	defer host.Close()
	guest, err := node.Start(node.Config{
		Listen: "127.0.0.1:0", Join: []string{host.Addr()},
		Position: &node.Point{X: 110, Y: 100}, Meta: map[string]string{"name": "guest"},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer guest.Close()

	ctx := context.Background()
	events := host.Events()
	if err := guest.WaitReady(ctx); err != nil {
		log.Fatal(err)
	}
	if _, err := guest.Broadcast([]byte("hello"), node.Reliable); err != nil {
		log.Fatal(err)
	}
	entered, _ := events.Next(ctx)
	said, _ := events.Next(ctx)
	fmt.Printf("%s at %v says %s\n", entered.Meta["name"], entered.Position, said.Data)
	// Output: guest at {110 100} says hello
}

// A game loop moves, drains events and reads the view, and none of it waits.
func ExampleSubscription_Poll() {
	n, err := node.Start(node.Config{Listen: "127.0.0.1:0"})
	if err != nil {
		log.Fatal(err)
	}
	defer n.Close()
	events := n.Events()
	for frame := range 3 {
		if err := n.Move(node.Point{X: float64(frame)}, node.Point{X: 5}); err != nil {
			log.Fatal(err)
		}
		for e, ok := events.Poll(); ok; e, ok = events.Poll() {
			fmt.Println(e.Kind, e.Peer)
		}
		fmt.Println(len(n.Neighbors()), "to draw")
	}
	// Output:
	// 0 to draw
	// 0 to draw
	// 0 to draw
}
