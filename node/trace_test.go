package node

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/zap"
	logs "go.uber.org/zap/zaptest/observer"

	"github.com/quon/quon/node/protocol"
)

func TestDecisionsAndTransportErrorsReachTheDebugLog(t *testing.T) {
	core, lines := logs.New(zap.DebugLevel)
	var traced atomic.Int64
	seed := start(t, Config{})
	n := start(t, Config{Logger: zap.New(core), Trace: func(Decision) { traced.Add(1) }}, seed)
	peer := zap.String("peer", seed.ID().String())
	linked := lines.FilterMessage(string(protocol.Linked)).FilterField(peer).FilterField(zap.String("because", string(protocol.Outbound)))
	if linked.Len() == 0 || traced.Load() == 0 {
		t.Errorf("%d decisions were traced, and the log has %v", traced.Load(), lines.All())
	}
	n.Kill()

	launch(t, Config{Logger: zap.New(core), Mesh: "other"}, seed)
	launch(t, Config{Logger: zap.New(core), MeshKey: "a secret"}, seed)
	until(t, "the errors", func() bool {
		failed := lines.FilterFieldKey("error")
		return failed.FilterMessage("link ended").Len() > 0 && failed.FilterMessage("dial failed").Len() > 0
	})
}

func TestAFactoryGetsNoTraceThatNobodyReads(t *testing.T) {
	quon, err := Config{}.factory()
	if err != nil {
		t.Fatal(err)
	}
	log, _ := logged()
	var configs []protocol.Config
	config := Config{Logger: log, Factory: func(c protocol.Config, host protocol.Host, now time.Duration) protocol.Protocol {
		configs = append(configs, c)
		return quon(c, host, now)
	}}
	if n := start(t, config); len(configs) != 1 || configs[0].ID != n.ID() || configs[0].Trace != nil {
		t.Errorf("the factory got %+v", configs)
	}
	config.Protocol = "paper"
	if err := config.Validate(); err == nil || !strings.Contains(err.Error(), "both set") {
		t.Errorf("a protocol beside a factory gave %v", err)
	}
}
