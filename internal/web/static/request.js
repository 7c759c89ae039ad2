import { token, tokenHint, withQuery } from "./address.js";

const patience = 10000; // milliseconds

// Calls the server and returns its JSON, if any. A refusal throws the server's reason.
export async function request(method, path, parameters, body) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const signal = AbortSignal.timeout(patience);
  const response = await fetch(withQuery(path, parameters), { method, headers, signal, body: JSON.stringify(body) });
  if (response.status === 401) throw new Error(`the token is missing or wrong. ${tokenHint}`);
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
