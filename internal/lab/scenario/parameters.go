package scenario

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// keysOf binds each of a protocol's parameters to its key under tuning.
func keysOf(params parameters) []key {
	var keys []key
	all := reflect.ValueOf(params).Elem()
	for _, field := range reflect.VisibleFields(all.Type()) {
		if tag := field.Tag.Get("yaml"); tag != "" && !field.Anonymous {
			keys = append(keys, key{tuningPrefix + tag, bindField(all.FieldByIndex(field.Index))})
		}
	}
	return keys
}

func bindField(field reflect.Value) value {
	switch pointer := field.Addr().Interface().(type) {
	case *time.Duration:
		return duration(pointer)
	case *int:
		return count(pointer)
	case *float64:
		return number(pointer)
	case *bool:
		return flag(pointer)
	}
	panic(fmt.Sprintf("a scenario cannot write a parameter of type %v", field.Type()))
}

// anyParameters has each key of all protocols once, bound to parameters that nothing runs.
func anyParameters() []key {
	var keys []key
	for _, name := range protocolNames() {
		keys = append(keys, keysOf(protocols[name]())...)
	}
	slices.SortStableFunc(keys, func(a, b key) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(keys, func(a, b key) bool { return a.name == b.name })
}

// unknownParameter suggests the keys that are most alike, since there are too many to list.
func unknownParameter(name string) error {
	typed := strings.TrimPrefix(name, tuningPrefix)
	var closest []string
	most := max(2*len(typed)/3, 4)
	for _, k := range anyParameters() {
		switch shared := sharedEnds(typed, strings.TrimPrefix(k.name, tuningPrefix)); {
		case shared > most:
			most = shared
			closest = []string{k.name}
		case shared == most:
			closest = append(closest, k.name)
		}
	}
	if closest == nil {
		return fmt.Errorf("unknown key %.60q: docs/tuning.md lists the parameters", name)
	}
	return fmt.Errorf("unknown key %.60q: did you mean %s?", name, strings.Join(closest, " or "))
}

// sharedEnds counts the letters that two names share at the start and at the end: all but a slip or a missing word.
func sharedEnds(a, b string) int {
	shorter := min(len(a), len(b))
	start := 0
	for start < shorter && a[start] == b[start] {
		start++
	}
	end := 0
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}
