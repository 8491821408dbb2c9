//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"io/fs"
)

// Here a team's worker has no layer of isolation, and so serves one user.
const canLaunch = false

// Confine is for Linux alone.
func Confine(_, _ []string) error { return errors.ErrUnsupported }

func probe(_ context.Context, base plan) (plan, error) { return base, nil }

func freshUID() int { return 0 }

func owner(fs.FileInfo) int { return 0 }

func diskBytes(info fs.FileInfo) int64 { return info.Size() }

func processesOf(...int) []running { return nil }
