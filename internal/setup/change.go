// Package setup changes and checks a user's protocol.Setup, and keeps its secrets apart from the rest.
package setup

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/protocol"
)

func invalid(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeInvalid, format, args...)
}

// Apply returns a Setup with a change made. Both Setups have their secrets.
func Apply(before protocol.Setup, change protocol.SetupChange) (protocol.Setup, error) {
	s, change := clone(before), clone(change)
	s.Revision++
	var server, webhook, provider error
	s.Servers, server = put(&s, s.Servers, change.Server, change.Remove, protocol.PartServer, serverEntry, checkServer)
	s.Webhooks, webhook = put(&s, s.Webhooks, change.Webhook, change.Remove, protocol.PartWebhook, webhookEntry, checkWebhook)
	s.Providers, provider = put(&s, s.Providers, change.Provider, change.Remove, protocol.PartProvider, providerEntry, checkProvider)
	if err := cmp.Or(server, webhook, provider); err != nil {
		return before, err
	}
	if text := change.Instructions; text != nil {
		if length := utf8.RuneCountInString(*text); length > protocol.MaxInstructionChars {
			return before, protocol.Errorf(protocol.CodeLimit, "The instructions have %d characters, and the limit is 10,000.", length)
		}
		s.Instructions = strings.TrimSpace(*text)
	}
	if change.On != nil {
		s.Off = without(s.Off, *change.On)
	}
	if change.Off != nil {
		s.Off = append(without(s.Off, *change.Off), *change.Off)
	}
	if s.Trusted = without(s.Trusted, change.Distrust); change.Trust != "" {
		s.Trusted = append(without(s.Trusted, change.Trust), change.Trust)
	}
	if len(encode(s)) > protocol.MaxSetupBytes {
		return before, protocol.Errorf(protocol.CodeLimit, "Your settings would pass the limit of %d KB. Remove something first.", protocol.MaxSetupBytes>>10)
	}
	return s, nil
}

// put removes, replaces or adds one entry of a list.
func put[T any](s *protocol.Setup, list []T, next *T, remove *protocol.Switch, part protocol.Part, view func(*T) entry, check func(*T) error) ([]T, error) {
	var old entry
	at := len(list)
	if remove != nil && remove.Part == part {
		if at = slices.IndexFunc(list, func(e T) bool { return view(&e).name == remove.ID }); at < 0 {
			return nil, protocol.Errorf(protocol.CodeNotFound, "%s is no longer there. It may have been removed on another device.", remove.ID)
		}
		old = view(new(list[at]))
		list = slices.Delete(list, at, at+1)
	}
	was := protocol.Switch{Part: part, ID: old.name}
	if next == nil {
		s.Off = without(s.Off, was)
		return list, nil
	}
	if err := check(next); err != nil {
		return nil, err
	}
	added := view(next)
	if slices.ContainsFunc(list, func(e T) bool { return strings.EqualFold(view(&e).name, added.name) }) {
		return nil, protocol.Errorf(protocol.CodeConflict, "The name %s is taken. Choose another.", added.name)
	}
	if IsOff(*s, part, old.name) {
		s.Off = append(without(s.Off, was), protocol.Switch{Part: part, ID: added.name})
	}
	if err := added.inherit(old); err != nil {
		return nil, err
	}
	return slices.Insert(list, at, *next), nil
}

// IsOff reports whether the user has switched something off.
func IsOff(s protocol.Setup, part protocol.Part, id string) bool {
	return slices.Contains(s.Off, protocol.Switch{Part: part, ID: id})
}

func without[T comparable](list []T, value T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == value })
}

func encode(value any) []byte {
	text, _ := json.Marshal(value) // The protocol's types always encode.
	return text
}

func clone[T any](value T) (copied T) {
	_ = json.Unmarshal(encode(value), &copied) // It was just encoded.
	return copied
}
