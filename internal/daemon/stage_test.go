//go:build unix

package daemon

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

func TestMovementIsReadOnceAndItsReadingIsLogged(t *testing.T) {
	// A pipe is empty the second time.
	pipe, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	_, err = writer.WriteString("time_s,player,x,y\n0,ann,0,0\n10,ann,30,40\n")
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	core, logs := observer.New(zap.InfoLevel)
	c := roaming()
	c.Node.Logger = zap.New(core)
	c.Mobility.File = fmt.Sprint("/dev/fd/", pipe.Fd())
	start(t, c)
	if said := logs.FilterMessage("replaying movement").All(); len(said) != 1 || said[0].ContextMap()["reading"] == "" {
		t.Errorf("the log has %v", said)
	}
}
