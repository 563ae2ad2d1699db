// Package chaos has only tests. They kill the real binary while people talk to
// it, and judge it by what the simulated chats and phone show.
//
//	go test ./internal/dev/chaos -run TestKills -v -timeout 1h -kills 1000 -seed 1
package chaos
