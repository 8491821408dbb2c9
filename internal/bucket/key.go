package bucket

import (
	"fmt"
	"strings"
)

// CheckKey returns an error unless key has the form that Bucket describes.
func CheckKey(key string) error {
	for segment := range strings.SplitSeq(key, "/") {
		if segment == "" || segment[0] == '.' || strings.Trim(segment, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
			return fmt.Errorf("%q is not a valid key", key)
		}
	}
	return nil
}

// CheckPrefix returns an error unless prefix is a key followed by '/'.
func CheckPrefix(prefix string) error {
	if dir, ok := strings.CutSuffix(prefix, "/"); !ok || CheckKey(dir) != nil {
		return fmt.Errorf("%q is not a valid prefix", prefix)
	}
	return nil
}
