/** Calls to the server. The token comes in the address once, and is then kept out of sight. */

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.hash);
}

/** It is read each time, so this tab recovers once another has opened a restarted server. */
const token = () => localStorage.getItem("token") ?? "";

/** A failed call. Its `status` is that of HTTP, or 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

function address(route, query) {
  const pairs = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return `api/${route}?${new URLSearchParams(pairs)}`;
}

export async function call(method, route, query = {}, body = null, options = {}) {
  const headers = { Authorization: `Bearer ${token()}` };
  const response = await fetch(address(route, query), { method, headers, body, ...options }).catch(
    () => {
      throw new ApiError("The server does not answer. Is `eigenfaces serve` still running?", 0);
    },
  );
  const isJson = response.headers.get("Content-Type") === "application/json";
  const answer = await (isJson ? response.json() : response.blob());
  if (response.ok) return answer;
  throw new ApiError(answer.error ?? "The server failed. Its terminal says why.", response.status);
}

export const get = (route, query) => call("GET", route, query);
export const post = (route, query, body) => call("POST", route, query, body);

/** Files as the body of a call. */
export function form(files) {
  const data = new FormData();
  for (const file of files) data.append("image", file);
  return data;
}

/** The address of a picture, for an image element, which can send no header. */
export const pictureAddress = (route, query) => address(route, { ...query, token: token() });
