// Package e2e tests the built binary as a user runs it, on real databases and a real broker.
package e2e
