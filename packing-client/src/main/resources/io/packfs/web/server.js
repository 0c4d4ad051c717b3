// Asks the server, with the token if this tab was given one.

const TOKEN = 'packfs-token';

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export const setToken = token => sessionStorage.setItem(TOKEN, token);

/** Throws an error whose `status` is HTTP's, or undefined if there was no answer. */
export async function ask(route, patienceMillis = 10e3) {
  const response = await fetch('page/' + route, {
    headers: hasToken() ? {Authorization: 'Bearer ' + sessionStorage.getItem(TOKEN)} : {},
    signal: AbortSignal.timeout(patienceMillis),
  });
  const body = await response.json();
  if (!response.ok) {
    throw Object.assign(new Error(body.error), {status: response.status});
  }
  return body;
}
