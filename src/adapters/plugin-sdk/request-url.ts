export const resolveRequestUrl = (input: string | URL | { url: string }): string =>
  typeof input === "object" && "url" in input ? input.url : String(input);
