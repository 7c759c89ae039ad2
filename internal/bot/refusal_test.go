package bot

import (
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/quon/quon/node"
	"github.com/quon/quon/workload"
	"github.com/quon/quon/workload/mobility"
)

type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestABotLogsAMoveThatItsNodeRefusesOnceAndKeepsTheError(t *testing.T) {
	factory, err := workload.NewFactory(workload.Spec{World: 1000, Mobility: mobility.Spec{Model: mobility.Spot}})
	if err != nil {
		t.Fatal(err)
	}
	lines := make(logLines, 100)
	log := zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), zapcore.AddSync(lines), zap.WarnLevel))
	n, err := node.Start(node.Config{Listen: "127.0.0.1:0", World: 200})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Kill()
	var now time.Duration
	b := Start(n, factory.Player(0, 1, 0), func() time.Duration { return now }, log)
	defer b.Stop()
	for range 3 {
		b.With(func(*workload.Player, time.Duration) { now += time.Second })
		b.act()
	}
	logged := 0
	for len(lines) > 0 {
		if strings.Contains(<-lines, "move: ") {
			logged++
		}
	}
	if logged != 1 {
		t.Errorf("a move outside the world was logged %d times", logged)
	}
	if b.Err() == nil {
		t.Error("the bot has no error")
	}
}
