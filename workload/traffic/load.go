package traffic

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxFileBytes is the longest profile.
const maxFileBytes = 1 << 20

//go:embed profiles/*.yaml
var builtinFiles embed.FS

// Builtins lists the names of the built-in profiles.
func Builtins() []string {
	return []string{
		"mmorpg", "questing", "dungeons", "raiding", "trading", "pvp", "wow",
		"hldm", "hlcs", "quake3", "et", "hl2dm", "hl2cs", "l4d",
	}
}

// Load reads a built-in profile by name, or else a file.
func Load(nameOrPath string) (*Profile, error) {
	return load(nameOrPath, func(category string) (*Profile, error) {
		if !isBuiltin(category) && !filepath.IsAbs(category) {
			category = filepath.Dir(nameOrPath) + string(filepath.Separator) + category
		}
		return load(category, func(string) (*Profile, error) { return nil, errNestedChain })
	})
}

// Profile checks a file made in code, whose categories, if any, are built-ins.
func (f *File) Profile() (*Profile, error) { return compile(f, Load) }

func load(nameOrPath string, include func(string) (*Profile, error)) (*Profile, error) {
	text, err := Source(nameOrPath)
	if err != nil {
		return nil, err
	}
	profile, err := parse(text, include)
	if err != nil {
		// Flattened, so that the keys of an included file are not taken for the including file's.
		return nil, errors.New(nameOrPath + ": " + err.Error())
	}
	return profile, nil
}

func isBuiltin(name string) bool { return slices.Contains(Builtins(), strings.ToLower(name)) }

// Source returns the text of a built-in profile or of a file.
func Source(nameOrPath string) ([]byte, error) {
	if isBuiltin(nameOrPath) {
		return builtinFiles.ReadFile("profiles/" + strings.ToLower(nameOrPath) + ".yaml")
	}
	file, err := os.Open(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("profile %q is neither a file nor one of %s", nameOrPath, strings.Join(Builtins(), ", "))
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s: a profile is at most %d MiB", nameOrPath, maxFileBytes>>20)
	}
	return text, err
}
