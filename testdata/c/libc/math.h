#pragma once

double sin(double x);
