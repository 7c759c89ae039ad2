package main

import (
	"strings"
	"testing"
)

func TestNodeLogsHowItReadItsFiles(t *testing.T) {
	frames := fileWith(t, "frame,x,y,z\n0,0,0,0\n40,0,500,6\n")
	for _, c := range [][]string{
		{"the ground is xz", "--movement-file", fileWith(t, "t,x,y,z\n0,0,2,0\n10,0,2,30\n")},
		{"mean speed 3 m/s", "--movement-file", frames, "--movement-frame-rate", "20", "--movement-ground", "xz"},
		{"mean speed 250 m/s", "--movement-file", frames, "--movement-frame-rate", "20", "--movement-jump-speed", "300"},
		{"units of 0.01 m", "--movement-file", fileWith(t, "t,x_cm,y_cm\n0,0,0\n10,400,0\n")},
		{"a row but no column", "--emulate-latency", fileWith(t, ",a,b\nb,20,\nc,40,80\n")},
	} {
		if status, _, stderr := runNode(t, c[1:]...); status != 0 || !strings.Contains(stderr, c[0]) {
			t.Errorf("%s: status %d, and %q should say %q", c[1:], status, stderr, c[0])
		}
	}
}

func TestNodeRefusesASpeedThatTheWireCannotCarry(t *testing.T) {
	for _, args := range [][]string{{"--speed", "900", "--traffic", "none"}, {"--speed", "200"}} {
		if status, _, stderr := runNode(t, args...); status != exitBadInput || !strings.Contains(stderr, "320 m/s") {
			t.Errorf("%s: status %d: %s", args, status, stderr)
		}
	}
}
