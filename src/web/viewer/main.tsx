import { startTheme } from "../shared/theme";

startTheme();
