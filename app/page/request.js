// One description of a request, sent with fetch and shown as curl.

export function describe({ audio, ...fields }) {
  const filled = Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
  const route = audio ? "audio" : !filled.transcript ? "essay" : filled.text ? "fusion" : "speech";
  return { url: new URL(`predict/${route}`, document.baseURI).href, fields: filled, audio };
}

export async function send({ url, fields, audio }, key) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  let body = JSON.stringify(fields);
  if (audio) {
    body = new FormData();
    body.append("audio", audio);
    // As files, because a form turns a field's line ends into CRLF, which would shift the passages' offsets.
    for (const [name, value] of Object.entries(fields)) body.append(name, new Blob([String(value)]));
  } else {
    headers["Content-Type"] = "application/json";
  }
  const response = await fetch(url, { method: "POST", headers, body }).catch(() => {
    throw new Error("The server did not answer. Is it running?");
  });
  const reply = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

export function asCurl({ url, fields, audio }, needsKey) {
  const body = audio
    ? [
        `-F ${quoted(`audio=@${JSON.stringify(audio.name)}`)}`,
        ...Object.entries(fields).map(([name, value]) => `--form-string ${quoted(`${name}=${value}`)}`),
      ]
    : ["-H 'Content-Type: application/json'", `-d ${quoted(JSON.stringify(fields))}`];
  return [`curl ${url}`, ...(needsKey ? ['-H "Authorization: Bearer $KEY"'] : []), ...body].join(" \\\n  ");
}
