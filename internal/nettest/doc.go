// Package nettest holds only tests. They run real nodes in Linux network namespaces of their own
// making, which have no route out, and skip without root, iproute2 and nftables.
//
// QUON_NAT_DURATION, such as 5m, sets how long the players behind NAT talk.
package nettest
