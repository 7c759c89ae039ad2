// Sensitivity halves and doubles each parameter of the overlay, and says what notices: a relation, a figure of a named
// scenario, or a test. It fails if nothing does. Run it from the repository's root, with keys or with none for all.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/quon/quon/node/overlay"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// change is one parameter with another value.
type change struct {
	key, field string
	value      reflect.Value
	params     *overlay.Params
}

func (c change) String() string { return fmt.Sprintf("%s=%v", c.key, c.value) }

func run(ctx context.Context, keys []string) error {
	all, err := changes(keys)
	if err != nil {
		return err
	}
	var scenarios scenarios
	var idle []error
	for _, c := range all {
		verdict := "a relation refuses it"
		if c.params.Validate() == nil {
			if verdict, err = scenarios.moved(ctx, c); err == nil && verdict == "" {
				verdict, err = failingTest(ctx, c)
			}
		}
		if err != nil {
			return fmt.Errorf("%v: %w", c, err)
		}
		if verdict == "" {
			verdict = "NOTHING NOTICES"
			idle = append(idle, fmt.Errorf("nothing notices %v", c))
		}
		fmt.Printf("%-32v %s\n", c, verdict)
	}
	return errors.Join(idle...)
}

func changes(keys []string) (all []change, _ error) {
	preset, err := overlay.Preset(overlay.Adaptive)
	if err != nil {
		return nil, err
	}
	for _, group := range reflect.ValueOf(preset).Fields() {
		for field, value := range group.Fields() {
			key := field.Tag.Get("yaml")
			if value.Kind() == reflect.Bool || len(keys) > 0 && !slices.Contains(keys, key) {
				continue
			}
			for _, factor := range []float64{0.5, 2} {
				scaled := reflect.ValueOf(value.Convert(reflect.TypeFor[float64]()).Float() * factor).Convert(value.Type())
				params := preset
				reflect.ValueOf(&params).Elem().FieldByName(field.Name).Set(scaled)
				all = append(all, change{key, field.Name, scaled, &params})
			}
		}
	}
	if len(all) < 2*len(keys) {
		return nil, fmt.Errorf("not all of %v are numbers in docs/tuning.md", keys)
	}
	return all, nil
}
