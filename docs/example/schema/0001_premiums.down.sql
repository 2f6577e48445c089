DROP TABLE premiums, policies;
