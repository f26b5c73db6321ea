/** The size of the bytes, without decoding them: for a limit that is checked first. */
export const estimateBase64DecodedBytes = (base64: string): number => {
  let length = 0;
  let padding = 0;
  for (let at = 0; at < base64.length; at++) {
    if (base64.charCodeAt(at) <= 0x20) continue;
    length++;
    padding = base64[at] === "=" ? Math.min(padding + 1, 2) : 0;
  }
  return Math.max(0, Math.floor((length * 3) / 4) - padding);
};

/** Padded and without white space. Absent unless it is the one standard spelling of some bytes. */
export const canonicalizeBase64 = (base64: string): string | undefined => {
  const compact = base64.replace(/[\0- ]+/g, "");
  const canonical = Buffer.from(compact, "base64").toString("base64");
  return canonical !== "" && [canonical, canonical.replace(/==?$/, "")].includes(compact) ? canonical : undefined;
};
