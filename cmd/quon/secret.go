package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSecretFile = 4096

// secretFlag is a pair of flags, --NAME and --NAME-file, since other users of a host can read a command line.
type secretFlag struct{ name, value, file string }

func newSecretFlag(cmd *cobra.Command, name, usage string) *secretFlag {
	s := &secretFlag{name: name}
	cmd.Flags().StringVar(&s.value, name, "", usage)
	cmd.Flags().StringVar(&s.file, name+"-file", "", "read --"+name+" from this `FILE`")
	cmd.MarkFlagsMutuallyExclusive(name, name+"-file")
	return s
}

// read returns the secret, which is empty if neither flag is set.
func (s *secretFlag) read() (string, error) {
	if s.file == "" {
		return s.value, nil
	}
	file, err := os.Open(s.file)
	if err != nil {
		return "", fmt.Errorf("--%s-file: %w", s.name, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSecretFile+1))
	secret := strings.TrimSpace(string(text))
	switch {
	case err != nil:
		return "", fmt.Errorf("--%s-file: %w", s.name, err)
	case len(text) > maxSecretFile:
		return "", fmt.Errorf("--%s-file: %s is over the limit of %d bytes", s.name, s.file, maxSecretFile)
	case secret == "" || strings.ContainsAny(secret, "\r\n"):
		return "", fmt.Errorf("--%s-file: %s must hold the secret on one line, and nothing else", s.name, s.file)
	}
	return secret, nil
}
