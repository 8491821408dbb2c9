package egress

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// fakeNetwork resolves every name to answer, and connects every dial to the test's own server.
func fakeNetwork(server *httptest.Server, answer string) (Guard, <-chan string) {
	dialled := make(chan string, 16)
	return Guard{
		Resolve: func(context.Context, string, string) (ips []netip.Addr, _ error) {
			for ip := range strings.FieldsSeq(answer) {
				ips = append(ips, netip.MustParseAddr(ip))
			}
			return ips, nil
		},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			dialled <- address
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}, dialled
}

func serve(t *testing.T, start func(http.Handler) *httptest.Server) *httptest.Server {
	server := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusFound)
		}
		_, _ = io.WriteString(w, "hello")
	}))
	t.Cleanup(server.Close)
	return server
}

func get(client *http.Client, address string) string {
	res, err := client.Get(address)
	if err != nil {
		return err.Error()
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(res.Body)
	return string(body)
}

func TestClassify(t *testing.T) {
	for want, addresses := range map[reach]string{
		public: "203.0.113.7 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::203.0.113.7 172.32.0.1",
		local:  "127.0.0.1 127.9.9.9 ::1 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1",
		forbidden: `0.0.0.0 0.1.2.3 :: 169.254.1.1 ::ffff:169.254.1.1 fe80::1 fe80::1%eth0 2001:db8::1%eth0 fec0::1 224.0.0.1 ff02::1
			255.255.255.255 2002:a00:1:: 2001::1 ::10.0.0.1 64:ff9b:1::1 198.18.0.1 168.63.129.16 fd00:ec2::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			assert.Equal(t, want, classify(netip.MustParseAddr(address)), address)
		}
	}
}

func TestTheClientDialsWhatItCheckedAndFollowsNoRedirect(t *testing.T) {
	server := serve(t, httptest.NewTLSServer)
	guard, dialled := fakeNetwork(server, "203.0.113.7")
	client := guard.Client()
	client.Transport.(router).https.(*http.Transport).TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	assert.Equal(t, "hello", get(client, "https://example.com"))
	assert.Equal(t, "203.0.113.7:443", <-dialled)
	assert.Contains(t, get(client, "https://example.com/moved"), "redirect")
	assert.Contains(t, get(client, "http://example.com"), "https://")
}

func TestOneInternalAnswerRefusesAName(t *testing.T) {
	guard, dialled := fakeNetwork(serve(t, httptest.NewServer), "203.0.113.7 10.0.0.1")
	for _, address := range []string{"https://example.com", "https://10.0.0.1", "https://[::1]:8443"} {
		assert.Contains(t, get(guard.Client(), address), "internal address")
	}
	assert.Empty(t, dialled)
}

func TestAnOwnerReachesOnlyLocalServersInTheClear(t *testing.T) {
	server := serve(t, httptest.NewServer)
	for answer, want := range map[string]string{"192.168.1.2": "hello", "203.0.113.7": "https://", "169.254.1.1": "internal address"} {
		guard, _ := fakeNetwork(server, answer)
		guard.AllowLocal = true
		assert.Contains(t, get(guard.Client(), "http://example.com"), want)
	}
}
