// Types and comments, so that compiled lines differ from these. é 𝒳
export interface Signed {
  readonly word: string;
}

export function unused(): string {
  const word: string = "never"; // uncovered
  return word; // uncovered
}

export function sign(n: number): Signed {
  if (n < 0) {
    return { word: "negative" }; // when negative
  }
  if (n === 0) {
    return { word: "zero" }; // when zero
  }
  return { word: "positive" }; // covered
}

export function fail(): never {
  throw new Error("boom"); // throws
}
