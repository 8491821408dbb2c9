export CGO_ENABLED := 0

GOLANGCI_VERSION := v2.15.0
GOLANGCI := .tools/$(GOLANGCI_VERSION)/golangci-lint

.PHONY: run build web test test-go test-browser lint demo bench npm-packages chromium

# Starts Hangar and prints the link that signs you in. It needs only Go.
run: build
	bin/hangar serve

build:
	go build -o bin/ ./cmd/hangar

# Rebuilds web/dist, which is committed.
web: npm-packages
	npm run build

test: test-go test-browser

# Go's test cache cannot see a change to a program that a test starts, hence -count=1.
test-go: npm-packages
	go test -count=1 ./...

test-browser: build npm-packages chromium
	go build -o bin/ ./e2e/cmd/...
	npm run test:browser

lint: $(GOLANGCI) npm-packages
	$(GOLANGCI) run
	npm run lint
	npm run typecheck

demo: npm-packages
	go build -o bin/ ./e2e/demo
	bin/demo

# For example: make bench ARGS='-only browser'
bench: npm-packages chromium
	go run ./e2e/bench $(ARGS)

# Dates mean nothing after a checkout, so this compares contents. A link to a shared copy is left to its owner.
npm-packages:
	@test -L node_modules || cmp -s package-lock.json node_modules/.installed || \
		{ npm ci --ignore-scripts && cp package-lock.json node_modules/.installed; }

chromium:
	@scripts/need-chromium.sh

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
