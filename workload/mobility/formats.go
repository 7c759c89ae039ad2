package mobility

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// parsed is what one file holds: each player's samples in order of time, and how they were read.
type parsed struct {
	players           [][]sample
	metres, jumpSpeed float64
	// clock words the unit of time, and notes all else that the file left open.
	clock string
	notes []string
}

// script is a format that a mobility generator writes. Its times are seconds, and its z is height.
type script struct {
	name  string
	parse func(name, text string) ([][]sample, error)
	// jumpSpeed is high, since a generator's moves are meant.
	jumpSpeed float64
}

func findScript(name, text string, s Spec) (script, bool) {
	switch {
	case strings.Contains(text, "$node_("):
		return script{"ns-2", parseNS2, math.MaxFloat64}, true
	case looksLikeDisasterArea(text):
		return script{"BonnMotion's DisasterArea, without its radio status", parseDisasterArea, cmp.Or(s.JumpSpeed, MaxSpeed)}, true
	case extension(name) == ".movements" || looksLikeBonnMotion(text):
		return script{"BonnMotion", parseBonnMotion, cmp.Or(s.JumpSpeed, MaxSpeed)}, true
	}
	return script{}, false
}

func (format script) read(name, text string, s Spec) (parsed, error) {
	if s.FrameRate != 0 || cmp.Or(s.ground(), "xy") != "xy" {
		return parsed{}, fmt.Errorf("%s has times in seconds and z as height, as its format says: leave the frame rate and the ground out", name)
	}
	players, err := format.parse(name, text)
	if err == nil && len(players) == 0 {
		err = fmt.Errorf("%s holds no positions", name)
	}
	return parsed{players, cmp.Or(s.Scale, 1), format.jumpSpeed, "times in seconds", []string{"in the format of " + format.name}}, err
}

// parseRecording reads all tables before it takes the tracks of any, because they must agree on the ground.
func parseRecording(names, texts []string, s Spec) (*recording, error) {
	files, tables := make([]parsed, len(names)), make([]*trackTable, len(names))
	var ground groundFinder
	for i, name := range names {
		var err error
		if format, ok := findScript(name, texts[i], s); ok {
			files[i], err = format.read(name, texts[i], s)
		} else if tables[i], err = readTrackTable(name, texts[i], s); err == nil {
			ground.add(tables[i])
		}
		if err != nil {
			return nil, err
		}
	}
	yIsHeight, notes, err := ground.decide()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.File, err)
	}
	for i, t := range tables {
		if t == nil {
			continue
		}
		if files[i], err = t.tracks(yIsHeight); err != nil {
			return nil, err
		}
	}
	r, err := newRecording(files, notes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.File, err)
	}
	return r, nil
}
