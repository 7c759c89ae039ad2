package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quon/quon/node/overlay"
	"github.com/quon/quon/node/protocol"
)

const defaultProtocol = overlay.Adaptive

// protocols is the one place where a name becomes an overlay. The engines run whatever is listed here.
var protocols = map[string]func(*Scenario) (protocol.Factory, error){
	overlay.Adaptive: quon,
	overlay.Paper:    quon,
}

// Factory returns the overlay that the scenario names.
func (s *Scenario) Factory() (protocol.Factory, error) {
	newFactory := protocols[strings.ToLower(s.Protocol)]
	if newFactory == nil {
		return nil, fmt.Errorf("protocol %q is unknown: use %s", s.Protocol, strings.Join(slices.Sorted(maps.Keys(protocols)), " or "))
	}
	return newFactory(s)
}

func quon(s *Scenario) (protocol.Factory, error) {
	params, err := overlay.Preset(s.Protocol)
	if err != nil {
		return nil, err
	}
	return params.Factory(), nil
}
