package node

import "go.uber.org/zap"

// Logger returns the node's Config.Logger, or a silent one, for whatever plays on the node to log beside it.
func (n *Node) Logger() *zap.Logger { return n.log }
