// What the page's address says, after ? or after #. The part after # never reaches a server's log.
export function parameter(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? new URLSearchParams(location.search).get(name) ?? "";
}

// The tab remembers the token, so the address can change and be shared without it.
if (parameter("token")) sessionStorage.setItem("token", parameter("token"));
export const token = sessionStorage.getItem("token") ?? "";

export const tokenHint = "Add #token=YOUR_TOKEN to this page's address and reload.";

// Leaves out empty parameters.
export const withQuery = (path, parameters) =>
  `${path}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
