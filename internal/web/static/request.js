import { token, tokenHint, withQuery } from "./address.js";

const patience = 10000; // milliseconds

// Words the server's refusal for somebody at a browser.
export const refusal = (status, reason) => status === 401 ? `the token is missing or wrong. ${tokenHint}` : reason;

// Calls the server and returns its JSON, if any. A refusal throws the server's reason.
export async function request(method, path, parameters, body) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const signal = AbortSignal.timeout(patience);
  const response = await fetch(withQuery(path, parameters), { method, headers, signal, body: JSON.stringify(body) });
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(refusal(response.status, answer.error));
  return answer;
}
