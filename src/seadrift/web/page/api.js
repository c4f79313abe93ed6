// Requests to the server. Each failure is an Error whose message is a sentence to show.

import { forThePage } from "./controls.js";

const GONE = "The server is not answering; see whether seadrift serve is still running.";
const RETRY_MS = 3000;

/** Tells of `gone`, and then of `back`. */
export const connection = Object.assign(new EventTarget(), { sentence: GONE });

let retrying = null;

function lost() {
  if (!retrying) {
    connection.dispatchEvent(new Event("gone"));
    retrying = setInterval(() => fetch("api").then(found, () => {}), RETRY_MS);
  }
  return new Error(GONE);
}

function found() {
  if (!retrying) return;
  clearInterval(retrying);
  retrying = null;
  connection.dispatchEvent(new Event("back"));
}

/** A proxy may answer in place of the server, with no JSON. `answer` holds the rest of what was said. */
function refusal(status, answer) {
  return Object.assign(new Error(answer?.error ?? `The server answered with the status ${status}.`), { answer });
}

const answerOf = (reply) => reply.json().then(forThePage);

async function send(method, address, body) {
  const json = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(address, { method, ...json }).catch(() => Promise.reject(lost()));
  if (!reply.ok) throw refusal(reply.status, await answerOf(reply).catch(() => null));
  return reply;
}

export const get = (address) => send("GET", address).then(answerOf);
export const post = (address, body) => send("POST", address, body).then(answerOf);
export const put = (address, body) => send("PUT", address, body).then(answerOf);
export const remove = (address) => send("DELETE", address);
export const blob = async (address) => (await send("GET", address)).blob();

/** Resolves to the dataset, or to null if `signal` stops it. `fetch` cannot tell an upload's progress. */
export function upload(file, onProgress, signal) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  return new Promise((resolve, reject) => {
    if (signal.aborted) return resolve(null);
    signal.onabort = () => request.abort();
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onabort = () => resolve(null);
    request.onerror = () => reject(lost());
    request.onload = () => {
      const answer = forThePage(request.response);
      return answer?.id ? resolve(answer) : reject(refusal(request.status, answer));
    };
    request.open("POST", `api/datasets?${new URLSearchParams({ name: file.name })}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.send(file);
  });
}

/** Resolves to the job once it is done, or to null if it is cancelled, as `signal` does. */
export async function runJob(kind, order, onProgress, signal) {
  let job = await post(`api/${kind}`, order);
  const address = `api/jobs/${job.id}`;
  while (job.state === "queued" || job.state === "running") {
    if (signal.aborted) return remove(address).then(() => null);
    onProgress(job.progress);
    job = await get(`${address}?wait=0.25`);
  }
  return job.state === "done" ? job : null;
}
