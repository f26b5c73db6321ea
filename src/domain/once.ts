/** Calls `make` on first use, and gives every caller what it gave. A promise that rejects is kept like any other. */
export const once = <A extends object>(make: () => A): (() => A) => {
  let made: A | undefined;
  return () => (made ??= make());
};
