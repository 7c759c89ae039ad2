package trace

// skipReason is why a packet is left out, in words that follow "packets". Empty means that it is not.
type skipReason string

const (
	unknownLink   skipReason = "on a link that is not Ethernet, Linux cooked, loopback or raw IP"
	notIP         skipReason = "that are not IP"
	notTransport  skipReason = "that are neither UDP nor TCP"
	badHeaders    skipReason = "whose headers are cut off or damaged"
	laterFragment skipReason = "that are later fragments of a datagram"
	otherPorts    skipReason = "of other ports"
	noPayload     skipReason = "without payload"
	repeatedData  skipReason = "that repeat TCP data"
	capturedAgain skipReason = "that were captured again on another interface or hop"
)
