package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheTourFixesTheSampleBug(t *testing.T) {
	m := newMachine(t)

	_, answer := m.Prompt("hello")
	require.Contains(t, answer, "scripted model")
	require.Contains(t, answer, "Both tests pass")
	require.Contains(t, m.Output("git", "diff"), "+"+fix)
}
