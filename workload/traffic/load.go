package traffic

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quon/quon/internal/table"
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
	_, profile, err := load(nameOrPath, loadCategory)
	return profile, err
}

// ReadFile is Load for a profile that is to be changed and written elsewhere. Its paths are absolute.
func ReadFile(nameOrPath string) (*File, error) {
	file, _, err := load(nameOrPath, loadCategory)
	return file, err
}

// Profile checks a file made in code.
func (f *File) Profile() (*Profile, error) { return compile(f, loadCategory) }

// Locate returns how a profile anywhere can refer to a built-in, or to a file whose path starts from dir.
func Locate(dir, nameOrPath string) (string, error) {
	if isBuiltin(nameOrPath) || filepath.IsAbs(nameOrPath) {
		return nameOrPath, nil
	}
	return filepath.Abs(filepath.Join(dir, nameOrPath))
}

func loadCategory(nameOrPath string) (*Profile, error) {
	_, profile, err := load(nameOrPath, func(string) (*Profile, error) { return nil, errNestedChain })
	return profile, err
}

func load(nameOrPath string, include func(string) (*Profile, error)) (*File, *Profile, error) {
	text, err := Source(nameOrPath)
	if err != nil {
		return nil, nil, err
	}
	file, profile, err := parse([]byte(text), filepath.Dir(nameOrPath), include)
	if err != nil {
		// Flattened, so that the keys of an included file are not taken for the including file's.
		return nil, nil, errors.New(nameOrPath + ": " + err.Error() + pasteHint(text))
	}
	return file, profile, nil
}

func isBuiltin(name string) bool { return slices.Contains(Builtins(), strings.ToLower(name)) }

// Source returns the text of a built-in profile or of a file.
func Source(nameOrPath string) (string, error) {
	if isBuiltin(nameOrPath) {
		text, err := builtinFiles.ReadFile("profiles/" + strings.ToLower(nameOrPath) + ".yaml")
		return string(text), err
	}
	text, err := table.ReadText(nameOrPath, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("profile %q is neither a file nor one of %s", nameOrPath, strings.Join(Builtins(), ", "))
	}
	return text, err
}
