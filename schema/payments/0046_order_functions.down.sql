DROP FUNCTION
    payments.sum_items,
    payments.check_order,
    payments.write_items,
    payments.has_items,
    payments.create_order,
    payments.add_order_items,
    payments.set_order_status,
    payments.cancel_order;
