package fakehub

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// ModelRequest is one call to the model. A turn makes one, and one more after each tool.
type ModelRequest struct {
	// Login and Token are empty when the hub is used as a provider.
	Login  string `json:"login"`
	Token  string `json:"token"`
	Model  string `json:"model"`
	Effort string `json:"effort"`
	// Prompt is the newest user message, with whatever the runtime wrapped around it.
	Prompt string `json:"prompt"`
	// ToolResults are those since Prompt.
	ToolResults []string        `json:"toolResults"`
	Body        json.RawMessage `json:"body"`
}

// maxRequests bounds the record, because a request holds the whole conversation and a soak test makes many.
const maxRequests = 2000

func (h *Hub) record(request ModelRequest) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests = append(h.requests[max(0, len(h.requests)+1-maxRequests):], request)
}

// Requests returns the recent model requests whose prompt contains text, oldest first.
func (h *Hub) Requests(text string) []ModelRequest {
	h.mu.Lock()
	defer h.mu.Unlock()
	found := []ModelRequest{}
	for _, request := range h.requests {
		if strings.Contains(request.Prompt, text) {
			found = append(found, request)
		}
	}
	return found
}

func (h *Hub) markToken() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastToken = time.Now()
}

// LastToken returns when the model last streamed anything.
func (h *Hub) LastToken() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lastToken
}

// gate is where <<wait NAME>> stops.
type gate struct {
	reached, released context.Context
	reach, release    context.CancelFunc
}

func (h *Hub) gate(name string) *gate {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.gates[name] == nil {
		g := &gate{}
		g.reached, g.reach = context.WithCancel(context.Background())
		g.released, g.release = context.WithCancel(context.Background())
		h.gates[name] = g
	}
	return h.gates[name]
}

func (h *Hub) wait(ctx context.Context, name string) {
	g := h.gate(name)
	g.reach()
	select {
	case <-g.released.Done():
	case <-ctx.Done():
	}
}

// Await returns once the model has come to <<wait name>>.
func (h *Hub) Await(ctx context.Context, name string) error {
	select {
	case <-h.gate(name).reached.Done():
		return nil
	case <-ctx.Done():
		return fmt.Errorf("the model never came to <<wait %s>>: %w", name, ctx.Err())
	}
}

// Release lets the model past <<wait name>>, now and from now on.
func (h *Hub) Release(name string) { h.gate(name).release() }
