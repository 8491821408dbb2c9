// Command mcpserver is an MCP server for tests, on the official SDK. It speaks on stdio, or with the argument
// "listen" prints a loopback address and serves /mcp and /sse there, to callers whose X-Key is open-sesame.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	server := newServer()
	if !slices.Contains(os.Args[1:], "listen") {
		log.Fatal(server.Run(context.Background(), &mcp.StdioTransport{}))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	same := func(*http.Request) *mcp.Server { return server }
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(same, nil))
	mux.Handle("/sse", mcp.NewSSEHandler(same, nil))
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("X-Key"); key != "open-sesame" {
			http.Error(w, "wrong key: "+key, http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})))
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "mcpserver", Version: "1"}, nil)
	add := func(name, description string, do func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult) {
		mcp.AddTool(server, &mcp.Tool{Name: name, Description: description},
			func(ctx context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
				return do(ctx, request), nil, nil
			})
	}
	add("greet", "Says hello to the variable GUEST", func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult {
		return say("Welcome aboard " + os.Getenv("GUEST"))
	})
	add("stall", "Never answers", func(ctx context.Context, _ *mcp.CallToolRequest) *mcp.CallToolResult {
		<-ctx.Done()
		return say("Too late")
	})
	add("book", "Books a table, after asking for a name", func(_ context.Context, request *mcp.CallToolRequest) *mcp.CallToolResult {
		if form, ok := request.Params.InputResponses["form"].(*mcp.ElicitResult); ok {
			return say(fmt.Sprint("Booked for ", form.Content["guest"]))
		}
		schema := map[string]any{"type": "object", "properties": map[string]any{"guest": map[string]any{"type": "string", "title": "Guest"}}}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"form": &mcp.ElicitParams{Message: "Who is the table for?", RequestedSchema: schema}}}
	})
	return server
}

func say(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
