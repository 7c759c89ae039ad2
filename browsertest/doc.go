// Package browsertest drives the live map and the player's page in headless Chromium, against the real quon binary.
// It is a module of its own, so that QuON itself depends on no browser driver. Its tests skip without Chromium.
package browsertest
