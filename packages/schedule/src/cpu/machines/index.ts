// `npm run build` writes this list of the files beside it.
import apple from "./apple.json" with { type: "json" };
import generic from "./generic.json" with { type: "json" };
import goldenCove from "./golden-cove.json" with { type: "json" };
import iceLakeClient from "./ice-lake-client.json" with { type: "json" };
import iceLakeServer from "./ice-lake-server.json" with { type: "json" };
import neoverse from "./neoverse.json" with { type: "json" };
import skylakeServer from "./skylake-server.json" with { type: "json" };
import zen1 from "./zen1.json" with { type: "json" };
import zen2 from "./zen2.json" with { type: "json" };
import zen3 from "./zen3.json" with { type: "json" };
import zen4 from "./zen4.json" with { type: "json" };
import zen5 from "./zen5.json" with { type: "json" };

export const machineFiles = {
  apple,
  generic,
  goldenCove,
  iceLakeClient,
  iceLakeServer,
  neoverse,
  skylakeServer,
  zen1,
  zen2,
  zen3,
  zen4,
  zen5,
};
