// Calls to the server. Paths are relative, so that a proxy may serve the page under any prefix.

export class ApiError extends Error {
  /**
   * @param {string} code the name of a gRPC code, or UNREACHABLE
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error */
export const codeOf = (error) => error instanceof ApiError ? error.code : '';

/** @param {unknown} error */
export const messageOf = (error) => error instanceof Error ? error.message : String(error);

const unreachable = () => new ApiError('UNREACHABLE', 'The connection to the server was lost.');

export const savedToken = () => sessionStorage.getItem('token') || '';

/** @param {string} token */
export const saveToken = (token) => sessionStorage.setItem('token', token);

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function send(path, options) {
  /** @type {Record<string, string>} */
  const headers = savedToken() ? {Authorization: `Bearer ${savedToken()}`} : {};
  const response = await fetch(path, {...options, headers}).catch(() => {
    throw unreachable();
  });
  if (response.ok) return response;
  // A reply that is not the server's own comes from a proxy that cannot reach it.
  const failure = await response.json().catch(() => ({}));
  throw failure.code ? new ApiError(failure.code, failure.message) : unreachable();
}

/**
 * @param {string} method
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(method, request = {}, signal) {
  const body = JSON.stringify(request);
  return (await send(`api/${method}`, {method: 'POST', body, signal})).json();
}

/**
 * Gathers the list `field` from all the pages of a call.
 * @param {string} method
 * @param {string} field
 * @param {object} request
 */
async function callForAll(method, field, request) {
  let page = await call(method, request);
  let items = page[field];
  while (page.next_page_token) {
    page = await call(method, {...request, page_token: page.next_page_token});
    items = items.concat(page[field]);
  }
  return items;
}

/** @type {() => Promise<Model[]>} */
export const listModels = () => callForAll('ListModels', 'models', {});

/** @type {(model: string) => Promise<Variable[]>} */
export const listVariables = (model) => callForAll('ListVariables', 'variables', {model});

/**
 * @param {string} name
 * @param {File} file
 * @param {boolean} replace
 * @returns {Promise<{model: Model, warnings: string[]}>}
 */
export async function loadModel(name, file, replace) {
  const header = new URLSearchParams({name, file_name: file.name, replace: String(replace)});
  return (await send(`api/LoadModel?${header}`, {method: 'POST', body: file})).json();
}

/**
 * Reads a stream of updates to its end. EventSource would do, if it could send a token.
 * @param {Response} response
 * @param {(update: Update) => void} onUpdate
 */
async function readEvents(response, onUpdate) {
  const body = /** @type {ReadableStream<Uint8Array>} */ (response.body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  let failing = false;
  for (;;) {
    const {value} = await reader.read().catch(() => {
      throw unreachable();
    });
    if (value === undefined) return;
    const lines = value.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() || '';
    for (const line of lines) {
      if (line === 'event: failure') failing = true;
      if (!line.startsWith('data: ')) continue;
      const data = JSON.parse(line.slice('data: '.length));
      if (failing) throw new ApiError(data.code, data.message);
      onUpdate(data);
    }
  }
}

/**
 * @param {Query} query
 * @param {(update: Update) => void} onUpdate
 * @param {AbortSignal} signal cancels the query
 */
export async function streamSolve(query, onUpdate, signal) {
  const body = JSON.stringify(query);
  await readEvents(await send('api/StreamSolve', {method: 'POST', body, signal}), onUpdate);
}

/**
 * Follows all queries, the remembered ones first, until the stream breaks.
 * @param {() => void} onOpen
 * @param {(update: Update) => void} onUpdate
 * @param {AbortSignal} signal
 */
export async function watch(onOpen, onUpdate, signal) {
  const response = await send('events?include_finished=true', {signal});
  onOpen();
  await readEvents(response, onUpdate);
}
