// The JSON API of openapi.json, and the addresses of the pages.

export const apiURL = (path, parameters = {}) => `/api/v1/${path}?${new URLSearchParams(parameters)}`;

export const searchURL = (q) => `/search?${new URLSearchParams({ q })}`;

export const articleURL = (pmid) => `/article/${encodeURIComponent(pmid)}`;

// A failure is an Error with the response's status and, for a mistake in a query, its place.
async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ error: `The server answered with status ${response.status}.` }));
  throw Object.assign(new Error(problem.error), { status: response.status, place: problem.place });
}

export const get = (path, parameters) => request(apiURL(path, parameters));

export const post = (path, body) =>
  request(apiURL(path), { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
