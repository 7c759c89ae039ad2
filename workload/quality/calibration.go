package quality

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

const maxCalibrationBytes = 64 << 10

// Calibration holds the weights fitted to each of the paper's scales; nil for one that nobody rated.
type Calibration struct {
	Quality *ScaleFit `json:"quality,omitempty"`
	Effort  *ScaleFit `json:"effort,omitempty"`
}

// Save writes the calibration to a new file. It never replaces one.
func (c Calibration) Save(path string) error {
	text, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; remove it or choose another name", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(append(text, '\n'))
	return errors.Join(err, file.Close())
}

// LoadCalibration reads what Save wrote.
func LoadCalibration(path string) (Calibration, error) {
	file, err := os.Open(path)
	if err != nil {
		return Calibration{}, err
	}
	defer file.Close()
	c, err := readCalibration(file)
	if err != nil {
		return Calibration{}, fmt.Errorf("%s is not a file of fitted weights: %w", path, err)
	}
	return c, nil
}

func readCalibration(r io.Reader) (Calibration, error) {
	var c Calibration
	limited := &io.LimitedReader{R: r, N: maxCalibrationBytes}
	decoder := json.NewDecoder(limited)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); limited.N == 0 {
		return c, fmt.Errorf("it is over the limit of %d KiB", maxCalibrationBytes>>10)
	} else if err != nil {
		return c, err
	}
	if c.Quality == nil && c.Effort == nil {
		return c, errors.New(`it has neither "quality" nor "effort"`)
	}
	for _, scale := range []*ScaleFit{c.Quality, c.Effort} {
		if scale != nil {
			if err := scale.Weights.validate(); err != nil {
				return c, err
			}
		}
	}
	return c, nil
}
