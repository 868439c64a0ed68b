# Configures only if find_package(xrt ${REQUEST}) succeeds.
cmake_minimum_required(VERSION 3.19)
project(probe C)

find_package(xrt ${REQUEST} REQUIRED)
