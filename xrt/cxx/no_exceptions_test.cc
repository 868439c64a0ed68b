// Built with -fno-exceptions and -fno-rtti, where failures are statuses and empty handles.

#include <cstdint>
#include <string>

#include "xrt/cxx/cxx.h"
#include "xrt/cxx/testing/testing.h"
#include "xrt/testing/testing.h"

namespace xrt_testing {
namespace {

using xrt::Status;
using NoExceptionsTest = CxxTest;

TEST_F(NoExceptionsTest, WhatCannotBeMadeIsEmpty) {
  const xrt::Channel<Tracked> channel(SIZE_MAX);
  EXPECT_FALSE(channel);
  EXPECT_TRUE(FailedWith(XERR_RANGE));
  EXPECT_EQ(channel.send(Tracked(1)), Status::error);

  const xrt::Pool pool(5000);
  EXPECT_FALSE(pool);
  EXPECT_EQ(pool.go([value = Tracked(1)] {}), Status::error);

  const xrt::Group group;
  EXPECT_FALSE(group);
  EXPECT_TRUE(FailedWith(XERR_STATE));
  EXPECT_EQ(group.go([] {}), Status::error);
  EXPECT_EQ(group.wait(), Status::error);

  EXPECT_FALSE(xrt::Topic<std::string>().subscribe(0));
  const FailAllocation failure;
  EXPECT_FALSE(xrt::Token());
}

TEST_F(NoExceptionsTest, AStatusFailsAGroup) {
  const xrt::Channel<Tracked> values, unread;
  const xrt::Pool pool(2);
  const xrt::Group group(pool);
  group.go([&] { return xrt::select(xrt::on_send(unread, Tracked(1), [] {})); });
  group.go([&] { return values.send(Tracked(2)); });
  group.go([&] { return Status(XERR_IO, values.recv().value().number()); });
  const Status status = group.wait();
  EXPECT_EQ(status.error_kind(), XERR_IO);
  EXPECT_EQ(status.error_number(), 2);
}

}  // namespace
}  // namespace xrt_testing
