/** Unwinds the generator when a valid tree asks for something that it cannot emit. `generate` turns it into a result. */
export class Decline extends Error {
  constructor(reason: string) {
    super(reason);
    this.name = "Decline";
  }
}
