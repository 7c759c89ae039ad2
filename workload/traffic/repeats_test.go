package traffic

import (
	"strings"
	"testing"
)

func TestRepeatedKeysCostNoErrorForEachPair(t *testing.T) {
	text := strings.Replace(smallest, "40", "{values: {"+strings.Repeat("1: 1, ", maxEntries)+"}}", 1)
	var err error
	if allocations := testing.AllocsPerRun(1, func() { _, err = parseText(text) }); allocations > 100*maxEntries {
		t.Errorf("%v allocations for %d keys", allocations, maxEntries)
	}
	if err == nil || !strings.Contains(err.Error(), `line 4: mapping key "1" already defined`) {
		t.Errorf("error %v", err)
	}
}
