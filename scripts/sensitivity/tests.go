package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

const presetsFile = "node/overlay/presets.go"

// ignored are the tests that any change fails, or that make changes of their own.
const ignored = "TuningPage|Param|Random|Relation"

var failure = regexp.MustCompile(`--- FAIL: (\S+)`)

// failingTest runs the tests with the change built into the presets, and names the first that fails.
func failingTest(ctx context.Context, c change) (string, error) {
	dir, err := os.MkdirTemp("", "sensitivity")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	replacements, err := writeChange(dir, c)
	if err != nil {
		return "", err
	}
	for _, pkg := range []string{"./node/overlay", "./internal/contract"} {
		out, err := exec.CommandContext(ctx, "go", "test", "-overlay", replacements, "-vet=off", "-failfast", "-skip", ignored, pkg).CombinedOutput()
		if test := failure.FindSubmatch(out); test != nil {
			return string(test[1]) + " fails", nil
		}
		if err != nil {
			return "", fmt.Errorf("%w: %s", err, out)
		}
	}
	return "", nil
}

// writeChange returns the file with which go's -overlay flag swaps in the changed presets.
func writeChange(dir string, c change) (string, error) {
	source, err := os.ReadFile(presetsFile)
	if err != nil {
		return "", err
	}
	source = bytes.Replace(source, []byte("func adaptive()"), []byte("func unchanged()"), 1)
	source = fmt.Appendf(source, "\nfunc adaptive() Params { p := unchanged(); p.%s = %#v; return p }\n", c.field, c.value.Interface())
	changed := filepath.Join(dir, "presets.go")
	list, err := json.Marshal(map[string]map[string]string{"Replace": {presetsFile: changed}})
	listFile := filepath.Join(dir, "replace.json")
	return listFile, errors.Join(err, os.WriteFile(changed, source, 0o600), os.WriteFile(listFile, list, 0o600))
}
