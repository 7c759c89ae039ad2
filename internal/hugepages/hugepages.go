// Package hugepages asks the system to back the heap with huge pages. With hundreds of nodes in a process, each
// one's state is cold whenever it runs, and a fifth of the CPU time goes to translating addresses.
package hugepages

// perNode is the heap of a node with two dozen links. A heap that outgrows the request goes on in small pages.
const perNode = 3 << 20

// ForNodes prepares the heap for so many nodes. It takes no memory until that is used. Call it once, at the start.
func ForNodes(nodes int) { advise(nodes * perNode) }
