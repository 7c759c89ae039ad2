// Package contract holds the tests of docs/delivery.md. They use only the public library, on a network in memory and
// in virtual time.
package contract
