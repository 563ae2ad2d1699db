// Package textfile reads files that people have edited.
package textfile

import (
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read is [Decode] on the file at path.
func Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return Decode(data)
}

// Decode turns UTF-8, or UTF-16 with a byte order mark, into text whose lines end in "\n".
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data)
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}
